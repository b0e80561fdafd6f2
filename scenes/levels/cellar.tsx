<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="cellar" tilewidth="32" tileheight="32" tilecount="4" columns="4">
 <image source="cellar.svg" width="128" height="32"/>
 <tile id="1">
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="32">
    <polygon points="0,0 32,-32 32,0"/>
   </object>
  </objectgroup>
 </tile>
 <tile id="2" type="plank">
  <properties>
   <property name="one_way" type="bool" value="true"/>
  </properties>
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="0" width="32" height="8"/>
  </objectgroup>
 </tile>
</tileset>
