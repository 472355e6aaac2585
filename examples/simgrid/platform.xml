<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <!-- The model in which one task can span several hosts. -->
  <config>
    <prop id="host/model" value="ptask_L07"/>
  </config>
  <cluster id="cluster" prefix="node" suffix="" radical="1-16" speed="1Gf" bw="125MBps" lat="50us"/>
</platform>
