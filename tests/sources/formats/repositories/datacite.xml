<?xml version="1.0" encoding="UTF-8"?>
<resource xmlns="http://datacite.org/schema/kernel-4">
<identifier identifierType="DOI">10.5555/WIND</identifier>
<creators><creator>
<creatorName nameType="Personal">Müster, Di</creatorName>
<nameIdentifier nameIdentifierScheme="ORCID">0000-0002-1825-0097</nameIdentifier>
<affiliation affiliationIdentifier="https://ror.org/02twcfp32" affiliationIdentifierScheme="ROR">Sample University</affiliation>
</creator></creators>
<titles><title>Wind speeds</title></titles>
<publisher>Sample Data</publisher>
<publicationYear>2021</publicationYear>
<resourceType resourceTypeGeneral="Dataset"/>
<relatedIdentifiers><relatedIdentifier relatedIdentifierType="DOI" relationType="IsSupplementTo">10.5555/kites</relatedIdentifier></relatedIdentifiers>
<fundingReferences><fundingReference/><fundingReference><funderName>Sample Fund</funderName><awardNumber>A-1</awardNumber></fundingReference></fundingReferences>
<sizes><size>1 MB</size></sizes>
</resource>
