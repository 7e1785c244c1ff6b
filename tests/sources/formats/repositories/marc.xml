<?xml version="1.0" encoding="UTF-8"?>
<collection xmlns="http://www.loc.gov/MARC21/slim">
<record>
<leader>00000nam a2200000 a 4500</leader>
<controlfield tag="001">13</controlfield>
<controlfield tag="003">XX-1</controlfield>
<controlfield tag="005">20220506070809.0</controlfield>
<controlfield tag="008">220506s2007    xx            000 0 eng d</controlfield>
<datafield tag="100" ind1="1" ind2=" "><subfield code="a">Müster, Di,</subfield><subfield code="d">1970-</subfield></datafield>
<datafield tag="245" ind1="1" ind2="0"><subfield code="a">&#x98;The&#x9c; kite :</subfield><subfield code="b">a history /</subfield><subfield code="c">Di Müster.</subfield></datafield>
<datafield tag="260" ind1=" " ind2=" "><subfield code="a">[S.l.] :</subfield><subfield code="b">Sample Press,</subfield><subfield code="c">[2007?]</subfield></datafield>
<datafield tag="300" ind1=" " ind2=" "><subfield code="a">96 p.</subfield></datafield>
<datafield tag="502" ind1=" " ind2=" "><subfield code="a">Thesis (Ph. D.)--Sample University, 2007.</subfield></datafield>
<datafield tag="650" ind1=" " ind2="0"><subfield code="a">Kites</subfield><subfield code="x">History.</subfield></datafield>
<datafield tag="700" ind1="1" ind2=" "><subfield code="a">Müster, Di.</subfield></datafield>
<datafield tag="700" ind1="1" ind2=" "><subfield code="a">Sample, Bo,</subfield><subfield code="e">editor.</subfield></datafield>
<datafield tag="710" ind1=" " ind2=" "><subfield code="g">KITE Collaboration</subfield></datafield>
<datafield tag="856" ind1="4" ind2="0"><subfield code="u">http://hdl.handle.net/10673/13</subfield></datafield>
<datafield tag="856" ind1="4" ind2="2"><subfield code="u">https://example.org/contents.pdf</subfield></datafield>
</record>
</collection>
