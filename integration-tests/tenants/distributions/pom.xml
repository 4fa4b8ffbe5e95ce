<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, because coord's dependency management would replace the libraries that these programs ship with. -->
  <groupId>io.coord.tenants</groupId>
  <artifactId>distributions</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <description>Each module writes the class path of one program to target/classpath. Not published.</description>

  <modules>
    <module>zookeeper</module>
    <module>kafka</module>
    <module>hadoop</module>
    <module>hbase</module>
  </modules>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- There is nothing to format, but spotless:apply must find its plugin in every module. -->
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.12.0</version>
      </plugin>
    </plugins>
  </build>
</project>
