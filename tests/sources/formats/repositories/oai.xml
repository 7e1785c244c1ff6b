<?xml version="1.0" encoding="UTF-8"?>
<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">
<request verb="ListRecords">https://repository.example.org/oai</request>
<ListRecords>
<record>
<header><identifier>oai:repository.example.org:1</identifier><datestamp>2022-05-06T07:08:09Z</datestamp></header>
<metadata><oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:title>Kites &amp;amp; their tails in a steady wind</dc:title>
<dc:contributor>Müster, Di</dc:contributor>
<dc:contributor>Sample, Bo, 1970-</dc:contributor>
<dc:date>2022-05-06T07:08:09Z</dc:date>
<dc:date>NO_RESTRICTION</dc:date>
<dc:date>2023-01-01</dc:date>
<dc:date>2021-03-04</dc:date>
<dc:type>info:eu-repo/semantics/article</dc:type>
<dc:identifier>http://hdl.handle.net/10673/11</dc:identifier>
<dc:identifier>https://repository.example.org/bitstream/10673/11/1/kites.pdf</dc:identifier>
<dc:relation>https://doi.org/10.5555/kites</dc:relation>
<dc:relation>info:eu-repo/grantAgreement/EC/H2020/123456</dc:relation>
<dc:source>Sample Letters; Vol. 12 No. 3 (2021); 45-67</dc:source>
<dc:rights>info:eu-repo/semantics/openAccess</dc:rights>
<dc:language>eng</dc:language>
<dc:format>application/pdf</dc:format>
</oai_dc:dc></metadata>
</record>
<resumptionToken/>
</ListRecords>
</OAI-PMH>
