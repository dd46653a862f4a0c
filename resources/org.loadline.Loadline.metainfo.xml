<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.loadline.Loadline</id>
  <name>Loadline</name>
  <summary>A job's GPU, DRAM bandwidth and threads on one timeline</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <developer_name>The Loadline authors</developer_name>
  <description>
    <p>
      Loadline puts a job's GPU utilization and memory, DRAM bandwidth and the CPU time of every thread on one live
      timeline. It says what held the job back, with the numbers, and whether a change helped.
    </p>
    <p>
      It reads NVIDIA, AMD, Intel and other GPUs, on this machine or on others through ssh, and needs no root, daemon or
      change to the job.
    </p>
  </description>
  <launchable type="desktop-id">org.loadline.Loadline.desktop</launchable>
  <provides>
    <binary>loadline</binary>
    <mediatype>application/x-loadline-capture</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
