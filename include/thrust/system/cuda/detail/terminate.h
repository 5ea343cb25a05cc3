// Thrust includes this on the device's side, for code that detail/config/device_system.h turns off.
#pragma once
