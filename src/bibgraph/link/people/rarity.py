"""How much a shared name says."""

import math
import sqlite3

# The commonest family names of science. A small collection cannot tell by itself that they are common.
_LISTED = """
    wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he gao lin luo zheng liang xie song tang han
    feng deng cao peng zeng xiao tian dong yuan pan yu jiang cai du ye cheng su wei lu ding ren shen yao cui zhong
    tan fan jin shi liao jia xia fu fang bai yan chang chan wong cheung ng ho hsu tsai kim lee park choi jung jeong
    kang cho yoon jang lim shin oh seo kwon hwang ahn hong nguyen tran le pham kumar singh sharma gupta patel das
    khan ali ahmed ahmad hussain sato suzuki takahashi tanaka watanabe ito yamamoto nakamura kobayashi kato smith
    johnson williams brown jones miller davis wilson taylor anderson thomas martin garcia rodriguez martinez lopez
    gonzalez hernandez fernandez sanchez perez silva santos oliveira souza costa pereira muller schmidt
"""
_COMMON_FAMILIES = frozenset(_LISTED.split())


class Rarity:
    """How unlikely it is that two people have one name, judged by the names of the whole collection."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._known: dict[tuple[str, str], float] = {}
        # A small collection counts as a sample of a larger one.
        self._names = max(database.execute("SELECT sum(names) FROM family_name").fetchone()[0], 20_000)

    def of(self, given: str, family: str) -> float:
        """From 0, for a name that many share, to about 10."""
        if (given, family) not in self._known:
            families, givens = self._count("family_name", family), self._count("given_name", given)
            if family in _COMMON_FAMILIES:
                families = max(families, self._names // 100)
                givens = max(givens, self._names // 1000 if len(given) <= 4 else 1)
            if len(given.partition(" ")[0]) <= 1:
                givens = self._names // 20
            self._known[given, family] = min(10, max(0, math.log(self._names / (families * givens))))
        return self._known[given, family]

    def _count(self, table: str, name: str) -> int:
        row = self._database.execute(f"SELECT names FROM {table} WHERE name = ?", (name,)).fetchone()
        return int(row[0]) if row else 1
