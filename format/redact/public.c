#include "format/redact/public.h"

#include "lib/model/facts.h"

#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define WORD LETTERS DIGITS "_.-"
#define MODIFIERS "ukhIGHpPSDWeb"

static const char *const text_facts[] = {
    PT_FACT_KERNEL,         PT_FACT_ARCH,
    PT_FACT_CPU_MODEL,      PT_FACT_CPU_ID,
    PT_FACT_GOVERNOR,       PT_FACT_SMT,
    PT_FACT_RECORDER,       PT_FACT_IMPORTED_FROM,
    PT_FACT_VIRTUALISATION, PT_FACT_NMI_WATCHDOG,
    PT_FACT_STOPPED_BY,     PT_FACT_TRANSPARENT_HUGE_PAGES,
    PT_FACT_MITIGATIONS,    NULL,
};

static const char *const number_facts[] = {
    PT_FACT_CPUS_ONLINE,    PT_FACT_CPUS_PRESENT,   PT_FACT_TSC_HZ,          PT_FACT_SLOTS,
    PT_FACT_HAS_PMEM,       PT_FACT_PARANOID,       PT_FACT_EXIT_STATUS,     PT_FACT_USER_NS,
    PT_FACT_SYSTEM_NS,      PT_FACT_MAX_RSS_KIB,    PT_FACT_MISSED_TICKS,    PT_FACT_SAMPLED_TICKS,
    PT_FACT_ELAPSED_SPREAD, PT_FACT_READ_SKEW_NS,   PT_FACT_RECORDER_CPU_NS, PT_FACT_MEMORY_KIB,
    PT_FACT_HUGE_PAGES_KIB, PT_FACT_MEMORY_LIMIT,   PT_FACT_INTERRUPTED,     PT_FACT_CASE_NUMBER,
    PT_FACT_ROUND,          PT_FACT_PLANNED_ROUNDS, PT_FACT_IGNORE_FAILURE,  NULL,
};

/* Probes can be given any group, so only the kernel's own are known to name nothing private. */
static const char tracepoint_groups[] =
    "alarmtimer block bpf_trace bridge btrfs cgroup clk compaction context_tracking cpuhp csd "
    "dma_fence drm exceptions ext4 f2fs fib fib6 filelock filemap fs_dax huge_memory hyperv "
    "i2c io_uring iocost iomap iommu ipi irq irq_matrix irq_vectors jbd2 kmem ksm kvm kvmmmu "
    "libata lock mce migrate mmap mmap_lock mmc module mptcp msr napi neigh net netlink nfs nfs4 "
    "nfsd nmi nvme oom page_isolation page_pool pagemap percpu power preemptirq printk qdisc "
    "ras raw_syscalls rcu resctrl rpm rseq sched scsi signal skb sock sunrpc swiotlb syscalls "
    "task tcp thermal thp timer tlb udp vmalloc vmscan vsyscall wbt workqueue writeback x86_fpu "
    "xdp xen xfs";

/* The terms that choose what a PMU counts. Others can hold an address, a path or a label. */
static const char terms[] =
    "event umask umask_ext cmask edge inv any pc eq in_tx in_tx_cp config period freq percore "
    "ldlat offcore_rsp frontend thresh ch_mask fc_mask tid_en occ_sel occ_edge occ_invert "
    "filter_opc filter_opc0 filter_opc1 filter_state filter_tid filter_nid filter_loc filter_rem "
    "filter_nm filter_not_nm filter_all_op long threshold rdwrmask enallcores enallslices "
    "threadmask sliceid coreid";

/* A company's own distribution would name the company. */
static const char distributions[] =
    "almalinux alpine amzn arch azurelinux centos cos debian fedora "
    "gentoo linuxmint nixos ol opensuse-leap opensuse-tumbleweed "
    "raspbian rhel rocky sles ubuntu";

static bool listed(const char *const *list, const char *text)
{
    while (*list && strcmp(*list, text) != 0)
        list++;
    return *list;
}

/* `list` is separated by spaces. */
static bool has_word(const char *list, const char *word, size_t size)
{
    for (size_t length; *list; list += length + !!list[length]) {
        length = strcspn(list, " ");
        if (length == size && !memcmp(list, word, size))
            return true;
    }
    return false;
}

static bool only(const char *text, const char *characters)
{
    return !text[strspn(text, characters)];
}

bool pt_public_target(const char *target)
{
    static const char words[] = "command all threads CPU CPUs CPU(s) pid pids tid tids and with "
                                "children process thread id";
    for (size_t size; *target; target += size + !!target[size]) {
        size = strcspn(target, " ");
        if (!has_word(words, target, size) && strspn(target, DIGITS ",-") < size)
            return false;
    }
    return true;
}

bool pt_public_fact(const struct pt_fact *fact)
{
    if (!strcmp(fact->key, PT_FACT_TARGET))
        return pt_public_target(fact->value);
    if (!strcmp(fact->key, PT_FACT_DISTRIBUTION))
        return has_word(distributions, fact->value, strcspn(fact->value, " ")) &&
               only(strchrnul(fact->value, ' '), DIGITS " .");
    if (!strcmp(fact->key, PT_FACT_CUT) || !strcmp(fact->key, PT_FACT_CPU_LIMIT))
        return only(fact->value, DIGITS ".,");
    return listed(text_facts, fact->key) ||
           (listed(number_facts, fact->key) && only(fact->value, DIGITS "-"));
}

/* The size of the word that `text` begins with; 0 if it has a hexadecimal number in it. */
static size_t word_size(const char *text)
{
    size_t size = strspn(text, WORD);
    for (size_t i = 0; i + 1 < size; i++)
        if (text[i] == '0' && (text[i + 1] | 0x20) == 'x' && !(i && strchr(DIGITS, text[i - 1])))
            return 0;
    return size;
}

bool pt_public_word(const char *text)
{
    return !text[word_size(text)];
}

bool pt_public_unit(const char *unit)
{
    return only(unit, WORD " %/") && strlen(unit) <= 32 && strchr(unit, '/') == strrchr(unit, '/');
}

static const char *skip_number(const char *text)
{
    bool hex = text[0] == '0' && (text[1] | 0x20) == 'x';
    return hex ? text + 2 + strspn(text + 2, DIGITS "abcdefABCDEF") : text + strspn(text, DIGITS);
}

/* What follows "pmu/". */
static bool public_terms(const char *at)
{
    do {
        size_t size = word_size(at);
        if (!size ||
            (at[size] == '=' && !(has_word(terms, at, size) && strspn(at + size + 1, DIGITS))))
            return false;
        at = at[size] == '=' ? skip_number(at + size + 1) : at + size;
        at += *at == ':' ? 1 + strspn(at + 1, MODIFIERS) : 0;
    } while (*at++ == ',');
    return at[-1] == '/' && only(at, ":" MODIFIERS);
}

/* What follows a word: ":u", a vendor's ":c1:e1", or perf's " [cpu_core]". */
static bool public_suffixes(const char *at)
{
    while (*at == ':') {
        size_t size = strspn(++at, MODIFIERS);
        if (!strchr(": ", at[size]))
            size = strchr("ceiu", *at) ? (size_t)(skip_number(at + 1) - at) : 0;
        if (size > 6)
            return false;
        at += size;
    }
    return !*at || (!strncmp(at, " [", 2) && !strcmp(at + 2 + word_size(at + 2), "]"));
}

bool pt_public_event(const char *name)
{
    size_t size = word_size(name);
    /* A breakpoint's symbol may look like modifiers, as in "mem:hue". */
    if (!size || !strncmp(name, "mem:", 4))
        return false;
    if (name[size] == '/')
        return !has_word("kprobe uprobe breakpoint tracepoint", name, size) &&
               public_terms(name + size + 1);
    if (name[size] == ':' && has_word(tracepoint_groups, name, size))
        size += 1 + word_size(name + size + 1);
    return public_suffixes(name + size);
}

/* In an expression, '@' stands for an event's '/', and '\' protects the next character. */
static bool public_expression(const char *at)
{
    static const char separators[] = " \t\n+*/%(),<>=!&|^#";
    while (*(at += strspn(at, separators))) {
        char token[256] = "";
        size_t size = 0;
        for (bool inside = false; *at && (inside || !strchr(separators, *at)); at++) {
            at += *at == '\\' && at[1];
            if (size + 1 == sizeof token)
                return false;
            inside ^= *at == '@';
            token[size++] = (char)(*at == '@' ? '/' : *at);
        }
        if (!pt_public_event(token))
            return false;
    }
    return true;
}

bool pt_public_formula(const struct pt_formula *formula)
{
    return pt_public_word(formula->name) && pt_public_word(formula->parent) &&
           pt_public_word(formula->pmu) && only(formula->groups, WORD ";") &&
           public_expression(formula->expression) && public_expression(formula->threshold);
}

bool pt_public_path(const char *path)
{
    static const char *const names[] = {"[heap]", "[stack]", "[vdso]",   "[vvar]",
                                        "[anon]", "//anon",  "[kernel]", "[kernel.kallsyms]",
                                        NULL};
    return listed(names, path);
}

bool pt_public_task(const struct pt_place *place)
{
    return !place->pid &&
           (!strcmp(place->thread, PT_NAME_UNATTRIBUTED) || !strcmp(place->thread, PT_NAME_IDLE) ||
            !strcmp(place->thread, PT_NAME_OUTSIDE));
}
