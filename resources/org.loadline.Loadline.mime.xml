<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-loadline-capture">
    <comment>Loadline capture</comment>
    <icon name="org.loadline.Loadline"/>
    <glob pattern="*.loadline"/>
    <magic priority="50">
      <match type="string" offset="0" value="\x89LDL"/>
    </magic>
  </mime-type>
</mime-info>
