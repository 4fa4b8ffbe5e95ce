<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.coord</groupId>
    <artifactId>coord-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>coord-tenants</artifactId>
  <packaging>pom</packaging>
  <name>coord-tenants</name>
  <description>Runs systems that depend on ZooKeeper, unmodified, on coord. Not published.</description>

  <modules>
    <module>distributions</module>
    <module>support</module>
    <module>kafka</module>
    <module>hadoop</module>
    <module>hbase</module>
    <module>clickhouse</module>
  </modules>

  <properties>
    <skipTests>false</skipTests>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <argLine>${test.jvm.flags} "-Djdk.net.hosts.file=${project.build.directory}/hosts"</argLine>
          <systemPropertyVariables>
            <tenants.coordJar>${project.basedir}/../../../coord-server/target/coord.jar</tenants.coordJar>
            <tenants.distributions>${project.basedir}/../distributions</tenants.distributions>
            <logback.configurationFile>${project.basedir}/../distributions/logging/logback.xml</logback.configurationFile>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
