<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.coord</groupId>
    <artifactId>coord-tenants</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>coord-tenants-kafka</artifactId>
  <name>coord-tenants-kafka</name>
  <description>Kafka in ZooKeeper mode.</description>

  <dependencies>
    <dependency>
      <groupId>io.coord</groupId>
      <artifactId>coord-tenants-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.coord.tenants</groupId>
      <artifactId>kafka-distribution</artifactId>
      <version>1</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
