<robot name="o"><link name="b"><inertial><mass value="0.05" /><inertia ixx="1e-4" iyy="1e-4" izz="1e-4" ixy="0" ixz="0" iyz="0" /></inertial>
<visual><origin xyz="0 0 0.005" rpy="0 0 0" /><geometry><box size="0.1 0.1 0.01" /></geometry></visual>
<collision><origin xyz="0 0 0.005" rpy="0 0 0" /><geometry><box size="0.1 0.1 0.01" /></geometry></collision>
<visual><origin xyz="0 0 0.045" rpy="0 0 0" /><geometry><cylinder radius="0.008" length="0.07" /></geometry></visual>
<collision><origin xyz="0 0 0.045" rpy="0 0 0" /><geometry><cylinder radius="0.008" length="0.07" /></geometry></collision></link></robot>