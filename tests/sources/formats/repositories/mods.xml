<?xml version="1.0" encoding="UTF-8"?>
<m:modsCollection xmlns:m="http://www.loc.gov/mods/v3">
<m:mods>
<m:titleInfo><m:nonSort>The</m:nonSort><m:title>kite</m:title><m:subTitle>a history</m:subTitle></m:titleInfo>
<m:name type="personal">
<m:namePart type="family">Müster</m:namePart><m:namePart type="given">Di</m:namePart>
<m:nameIdentifier type="orcid">0000-0002-1825-0097</m:nameIdentifier>
<m:affiliation>Sample University</m:affiliation>
<m:role><m:roleTerm type="code">aut</m:roleTerm></m:role>
</m:name>
<m:genre>book chapter</m:genre>
<m:originInfo><m:dateIssued>[2007?]</m:dateIssued><m:publisher>Sample Press,</m:publisher></m:originInfo>
<m:relatedItem type="host">
<m:titleInfo><m:title>Things that fly</m:title></m:titleInfo>
<m:name><m:namePart>Sample, Bo</m:namePart></m:name>
<m:part><m:extent unit="pages"><m:start>45</m:start><m:end>67</m:end></m:extent></m:part>
</m:relatedItem>
<m:identifier type="hdl">10673/12</m:identifier>
<m:location><m:url access="raw object">https://repository.example.org/12</m:url></m:location>
<m:classification>629</m:classification>
</m:mods>
</m:modsCollection>
