#include "record/context/devices.h"

#include "lib/base/path.h"
#include "lib/linux/fields.h"
#include "lib/linux/small_file.h"

#include <errno.h>
#include <glob.h>
#include <net/if_arp.h>
#include <unistd.h>

/* Only the devices of the highest rank that any has are counted. */
enum rank {
    UNRANKED, /* it has had no traffic yet */
    NEVER_COUNTED,
    CONTAINER_LINK,
    HARDWARE,
};

struct device {
    char name[32];
    uint64_t counts[DEVICE_DIRECTIONS];
    enum rank rank;
    bool counted;
};

void devices_deinit(struct devices *devices, struct pt_kept_files *files)
{
    pt_kept_close(files, &devices->file);
    pt_vec_deinit(&devices->known);
    pt_vec_deinit(&devices->listed);
}

static struct pt_path entry(const struct devices *devices, const char *device, const char *name)
{
    struct pt_path path;
    snprintf(path.text, sizeof path.text, "%s/%s/%s/%s", devices->kernel->sysfs,
             devices->network ? "class/net" : "block", device, name);
    return path;
}

static bool has(const struct devices *devices, const char *device, const char *name)
{
    return !access(entry(devices, device, name).text, F_OK);
}

/* Partitions are not in /sys/block. Volumes, RAID, loop devices and zram have no `device`. */
static enum rank rank_disk(const struct devices *devices, const char *name)
{
    char target[PATH_MAX] = "";
    /* An NVMe namespace with several paths is listed once for each, and once for them all. */
    if (readlink(entry(devices, name, "device").text, target, sizeof target - 1) > 0 &&
        !strncmp(basename(target), "nvme-subsys", strlen("nvme-subsys")))
        return NEVER_COUNTED;
    return has(devices, name, "device") ? HARDWARE : NEVER_COUNTED;
}

static bool lies_on_another(const struct devices *devices, const char *name)
{
    glob_t found;
    if (glob(entry(devices, name, "lower_*").text, 0, NULL, &found))
        return false;
    globfree(&found);
    return true;
}

/* A container has no card. Its way out is an Ethernet that is no part of a bridge of its own. */
static enum rank rank_interface(const struct devices *devices, const char *name)
{
    /* A cloud's virtual card includes the traffic of the fast path beneath it. */
    if (has(devices, name, "device"))
        return has(devices, name, "master/device") ? NEVER_COUNTED : HARDWARE;
    int64_t type;
    bool leads_out = pt_read_int(&type, "%s", entry(devices, name, "type").text) &&
                     type == ARPHRD_ETHER && !has(devices, name, "master") &&
                     !has(devices, name, "bridge") && !lies_on_another(devices, name);
    return leads_out ? CONTAINER_LINK : NEVER_COUNTED;
}

/* "254 0 vda 41608 10970 2097026 ...", or "eth0: 392143038 7839 ...". */
static bool parse_line(const char *at, bool network, struct device *device)
{
    at += strspn(at, " ");
    for (int word = 0; !network && word < 2; word++) {
        at += strcspn(at, " \n");
        at += strspn(at, " ");
    }
    size_t size = strcspn(at, network ? ": \n" : " \n");
    if (size >= sizeof device->name || at[size] != (network ? ':' : ' '))
        return false;
    /* sysfs has "cciss!c0d0" for "cciss/c0d0". */
    for (size_t i = 0; i < size; i++)
        device->name[i] = (char)(at[i] == '/' ? '!' : at[i]);
    at += size + 1;
    return pt_fields_sum(at, network ? 1 << 0 : 1 << 2, &device->counts[DEVICE_IN]) &&
           pt_fields_sum(at, network ? 1 << 8 : 1 << 6, &device->counts[DEVICE_OUT]);
}

/* The order seldom changes, so the search starts after the last one that was found. */
static struct device *find_known(struct devices *devices, const char *name, size_t *position)
{
    for (size_t i = 0, count = devices->known.len; i < count; i++) {
        size_t at = (*position + i) % count;
        if (!strcmp(devices->known.at[at].name, name)) {
            *position = at + 1;
            return &devices->known.at[at];
        }
    }
    return NULL;
}

static struct pt_error *list_devices(struct devices *devices, const char *text, enum rank *highest)
{
    size_t position = 0;
    devices->listed.len = 0;
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        struct device device = {0};
        if (!parse_line(line, devices->network, &device))
            continue;
        const struct device *known = find_known(devices, device.name, &position);
        device.rank = known ? known->rank : UNRANKED;
        if (!device.rank && (device.counts[DEVICE_IN] || device.counts[DEVICE_OUT]))
            device.rank = (devices->network ? rank_interface : rank_disk)(devices, device.name);
        *highest = PT_MAX(*highest, device.rank);
        PT_TRY(pt_vec_push(&devices->listed, device));
    }
    return NULL;
}

/* A new device may have brought its counts along, and one that is gone took its last ones. */
static void add_changes(struct devices *devices, enum rank rank)
{
    size_t position = 0;
    PT_EACH (device, &devices->listed) {
        device->counted = device->rank == rank;
        if (!device->counted || !devices->started)
            continue;
        struct device *known = find_known(devices, device->name, &position);
        for (int way = 0; way < DEVICE_DIRECTIONS; way++) {
            if (known && device->counts[way] >= known->counts[way])
                devices->totals[way].value += device->counts[way] - known->counts[way];
            else
                devices->lost = true;
        }
        if (known)
            known->counted = false;
    }
    PT_EACH (known, &devices->known)
        devices->lost |= known->counted;
}

struct pt_error *devices_read(struct devices *devices, struct pt_kept_files *files)
{
    int status = pt_kept_read(files, &devices->file, "%s/%s", devices->kernel->procfs,
                              devices->network ? "net/dev" : "diskstats");
    uint8_t state = status == -ENOENT || status == -EACCES ? PT_CONTEXT_UNSUPPORTED : 0;
    if (!status) {
        enum rank highest = UNRANKED;
        PT_TRY(list_devices(devices, files->text.at, &highest));
        add_changes(devices, PT_MAX(highest, CONTAINER_LINK));
        __typeof__(devices->known) spare = devices->known;
        devices->known = devices->listed;
        devices->listed = spare;
        state = highest < CONTAINER_LINK && !devices->lost
                    ? PT_CONTEXT_UNSUPPORTED
                    : PT_CONTEXT_READ | (devices->lost ? PT_CONTEXT_INCOMPLETE : 0);
        devices->started = true;
        devices->lost = false;
    }
    devices->totals[DEVICE_IN].state = devices->totals[DEVICE_OUT].state = state;
    return NULL;
}
