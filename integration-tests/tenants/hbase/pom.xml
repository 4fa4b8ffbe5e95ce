<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.coord</groupId>
    <artifactId>coord-tenants</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>coord-tenants-hbase</artifactId>
  <name>coord-tenants-hbase</name>
  <description>HBase with a backup master.</description>

  <properties>
    <hadoop.version>3.4.3</hadoop.version>
  </properties>

  <dependencies>
    <!--
      HBase's own Hadoop 2 cannot run on Java 24 or later, so the client in the test's JVM gets Hadoop 3. The daemons keep
      Hadoop 2, and run on the JDK that -Dtenants.hbase.javaHome names.
    -->
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <version>${hadoop.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-auth</artifactId>
      <version>${hadoop.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.coord</groupId>
      <artifactId>coord-tenants-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.coord.tenants</groupId>
      <artifactId>hbase-distribution</artifactId>
      <version>1</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
