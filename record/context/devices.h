/*
 * Adds up the traffic of the machine's disks, or of its network interfaces. The kernel lists the
 * same bytes several times: for a volume, its partition and its disk, or for a bridge, a bond and
 * the card. So only the lowest layer is counted, which sysfs tells apart. Devices come and go, and
 * each therefore adds its own change since the last reading.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/linux/kept_file.h"
#include "lib/model/context.h"
#include "lib/pmu/kernel.h"

enum {
    DEVICE_IN,
    DEVICE_OUT,
    DEVICE_DIRECTIONS
};

/* Set the first two, and zero the rest. */
struct devices {
    const struct pt_kernel *kernel;
    bool network;

    /* The result: in sectors or bytes, since the first reading. */
    struct pt_context_reading totals[DEVICE_DIRECTIONS];

    struct pt_kept_file file;
    PT_VEC(struct device) known, listed; /* at the last reading, and at this one */
    bool started;
    bool lost; /* since the last result */
};

void devices_deinit(struct devices *devices, struct pt_kept_files *files);
struct pt_error *devices_read(struct devices *devices, struct pt_kept_files *files);
