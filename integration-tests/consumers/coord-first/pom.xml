<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>consumer</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>

  <artifactId>coord-first</artifactId>
  <description>Declares a ZooKeeper client after coord.</description>

  <properties>
    <consumer.tests>StockClientTest</consumer.tests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.coord</groupId>
      <artifactId>coord-server</artifactId>
      <version>${coord.version}</version>
    </dependency>
    <dependency>
      <groupId>io.coord</groupId>
      <artifactId>coord-testkit</artifactId>
      <version>${coord.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper</artifactId>
      <version>${zookeeper.version}</version>
    </dependency>
  </dependencies>
</project>
