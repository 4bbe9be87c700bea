/* Debian's libhwloc.a calls libudev, of which there is no static build. hwloc asks it only for the
 * names of disks, and does without when udev_new() fails. These come last in a static link, and so
 * are used only where nothing else has provided them. */
#include <stddef.h>

#define ABSENT(name)                                                                               \
    void *name(void);                                                                              \
    void *name(void) {                                                                             \
        return NULL;                                                                               \
    }

ABSENT(udev_new)
ABSENT(udev_unref)
ABSENT(udev_device_new_from_subsystem_sysname)
ABSENT(udev_device_get_property_value)
ABSENT(udev_device_unref)
