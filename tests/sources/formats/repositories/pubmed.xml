<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "https://example.org/pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle>
<MedlineCitation>
<PMID Version="1">15</PMID>
<Article>
<Journal><JournalIssue><Volume>12</Volume><PubDate><Year>2021</Year><Month>Jan</Month></PubDate></JournalIssue><Title>Sample Letters</Title></Journal>
<ArticleTitle>Flight of <i>Milvus</i> at <mml:math><mml:mi>x</mml:mi> <mml:mo>=</mml:mo> <mml:mn>2</mml:mn></mml:math></ArticleTitle>
<Pagination><MedlinePgn>145-67</MedlinePgn></Pagination>
<ELocationID EIdType="doi" ValidYN="N">10.5555/wrong</ELocationID>
<AuthorList>
<Author><LastName>Müster</LastName><ForeName>Di</ForeName><AffiliationInfo><Affiliation>Sample University. di@example.org</Affiliation></AffiliationInfo></Author>
<Author><CollectiveName>Kite Study Group</CollectiveName></Author>
</AuthorList>
<GrantList><Grant><GrantID>A-1</GrantID><Agency>Sample Fund</Agency></Grant></GrantList>
<ArticleDate DateType="Electronic"><Year>2020</Year><Month>12</Month><Day>03</Day></ArticleDate>
</Article>
<CoiStatement>None declared.</CoiStatement>
</MedlineCitation>
<PubmedData>
<ArticleIdList><ArticleId IdType="doi">10.5555/milvus</ArticleId><ArticleId IdType="pmc">PMC16.1</ArticleId></ArticleIdList>
<ReferenceList><Reference><Citation>Kites. 2021.</Citation><ArticleIdList><ArticleId IdType="doi">10.5555/kites</ArticleId></ArticleIdList></Reference></ReferenceList>
</PubmedData>
</PubmedArticle>
</PubmedArticleSet>
