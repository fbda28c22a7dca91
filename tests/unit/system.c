/* The reader of cgroup limits, on folders that stand in for /proc and /sys. */
#include "tests/support/support.h"

#include <sched.h>
#include <unistd.h>

#include "lib/system.h"

#define MIB (UINT64_C(1) << 20)
#define CGROUP "sys/fs/cgroup/"

static uint64_t memory(void) {
    return vlhgc_system_memory_bytes(test_folder());
}

static uint64_t physical(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static unsigned cpus_up_to(unsigned most) {
    cpu_set_t mask;
    ck_assert_int_eq(sched_getaffinity(0, sizeof mask, &mask), 0);
    unsigned cpus = (unsigned)CPU_COUNT(&mask);
    return cpus < most ? cpus : most;
}

START_TEST(without_cgroups_the_machine_is_the_limit) {
    ck_assert_uint_eq(memory(), physical());
    ck_assert_uint_eq(vlhgc_system_cpus(test_folder()), cpus_up_to(CPU_SETSIZE));
}
END_TEST

START_TEST(version_2_takes_the_least_of_its_ancestors) {
    test_write("proc/self/cgroup", "0::/a/b c/d:e\n");
    test_write(CGROUP "a/b c/d:e/memory.max", "max\n");
    test_write(CGROUP "a/sibling/memory.max", "1048576\n");
    ck_assert_uint_eq(memory(), physical());
    test_write(CGROUP "a/b c/memory.max", "268435456\n");
    ck_assert_uint_eq(memory(), 256 * MIB);
    test_write(CGROUP "a/memory.max", "134217728\n");
    ck_assert_uint_eq(memory(), 128 * MIB);
    test_write(CGROUP "a/b c/d:e/memory.high", "67108864\n");
    ck_assert_uint_eq(memory(), 64 * MIB);
}
END_TEST

START_TEST(a_namespace_has_its_limit_at_the_top) {
    test_write("proc/self/cgroup", "0::/\n");
    test_write(CGROUP "memory.max", "134217728");
    ck_assert_uint_eq(memory(), 128 * MIB);
}
END_TEST

START_TEST(version_1_follows_the_memory_controller) {
    test_write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/a/b\n1:name=systemd:/\n0::/\n");
    test_write(CGROUP "memory/other/memory.limit_in_bytes", "1048576\n");
    test_write(CGROUP "memory/a/b/memory.limit_in_bytes", "9223372036854771712\n");
    ck_assert_uint_eq(memory(), physical());
    test_write(CGROUP "memory/a/memory.limit_in_bytes", "134217728\n");
    ck_assert_uint_eq(memory(), 128 * MIB);
}
END_TEST

START_TEST(a_container_mounts_only_its_subtree) {
    test_write("proc/self/cgroup", "4:memory:/containers/123/inner\n");
    test_write(CGROUP "memory/memory.limit_in_bytes", "268435456\n");
    ck_assert_uint_eq(memory(), 256 * MIB);
    test_write(CGROUP "memory/inner/memory.limit_in_bytes", "134217728\n");
    ck_assert_uint_eq(memory(), 128 * MIB);
}
END_TEST

START_TEST(version_1_tells_of_a_parent_that_cannot_be_seen) {
    test_write("proc/self/cgroup", "4:memory:/pods/7/container\n");
    test_write(CGROUP "memory/memory.limit_in_bytes", "9223372036854771712\n");
    test_write(CGROUP "memory/memory.stat", "cache 4096\nhierarchical_memsw_limit 1048576\n"
                                            "hierarchical_memory_limit 134217728\ntotal_rss 1\n");
    ck_assert_uint_eq(memory(), 128 * MIB);
}
END_TEST

START_TEST(a_hierarchy_may_be_mounted_anywhere) {
    test_write("proc/self/cgroup", "5:cpu,cpuacct:/a\n4:memory:/pod/a\n0::/b\n");
    test_write("proc/self/mountinfo",
               "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
               "21 20 0:5 / /groups/time rw shared:3 - cgroup cgroup rw,cpuacct,cpu\n"
               "22 20 0:6 /pod /my\\040groups rw - cgroup none rw,memory\n"
               "23 20 0:6 /po /elsewhere rw - cgroup none rw,memory\n"
               "24 20 0:7 / /unified rw - cgroup2 none rw\n");
    test_write("elsewhere/memory.limit_in_bytes", "1048576\n");
    test_write("my groups/a/memory.limit_in_bytes", "268435456\n");
    ck_assert_uint_eq(memory(), 256 * MIB);
    test_write("unified/b/memory.max", "134217728\n");
    ck_assert_uint_eq(memory(), 128 * MIB);
    test_write("groups/time/a/cpu.cfs_period_us", "100000\n");
    test_write("groups/time/a/cpu.cfs_quota_us", "100000\n");
    ck_assert_uint_eq(vlhgc_system_cpus(test_folder()), 1);
}
END_TEST

START_TEST(controllers_may_be_named_in_the_other_order) {
    test_write("proc/self/cgroup", "5:cpuacct,cpu:/\n");
    test_write(CGROUP "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    test_write(CGROUP "cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
    test_write("proc/self/mountinfo",
               "21 20 0:5 / /" CGROUP "cpu,cpuacct rw - cgroup cgroup rw,cpuacct,cpu\n");
    ck_assert_uint_eq(vlhgc_system_cpus(test_folder()), 1);
}
END_TEST

START_TEST(nonsense_is_no_limit) {
    test_write("proc/self/cgroup", "\nnonsense\n4:memory\n0::\n0::/a");
    test_write(CGROUP "a/memory.max", "");
    test_write(CGROUP "memory.max", "lots\n");
    test_write(CGROUP "a/cpu.max", "50000 0\n");
    ck_assert_uint_eq(memory(), physical());
    ck_assert_uint_eq(vlhgc_system_cpus(test_folder()), cpus_up_to(CPU_SETSIZE));
}
END_TEST

START_TEST(version_2_quota_rounds_up) {
    test_write("proc/self/cgroup", "0::/a/b\n");
    test_write(CGROUP "a/b/cpu.max", "max 100000\n");
    test_write(CGROUP "a/cpu.max", "150000 100000\n");
    ck_assert_uint_eq(vlhgc_system_cpus(test_folder()), cpus_up_to(2));
    test_write(CGROUP "a/cpu.max", "5000 100000\n");
    ck_assert_uint_eq(vlhgc_system_cpus(test_folder()), 1);
}
END_TEST

START_TEST(version_1_quota) {
    test_write("proc/self/cgroup", "6:cpuset:/b\n5:cpuacct,cpu:/a\n");
    test_write(CGROUP "cpuacct,cpu/a/cpu.cfs_period_us", "100000\n");
    test_write(CGROUP "cpuacct,cpu/a/cpu.cfs_quota_us", "-1\n");
    ck_assert_uint_eq(vlhgc_system_cpus(test_folder()), cpus_up_to(CPU_SETSIZE));
    test_write(CGROUP "cpuacct,cpu/a/cpu.cfs_quota_us", "100000\n");
    ck_assert_uint_eq(vlhgc_system_cpus(test_folder()), 1);
}
END_TEST

START_TEST(affinity_limits_cpus) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    ck_assert_uint_eq(vlhgc_system_cpus(test_folder()), 1);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("system");
    TCase *tests = test_case(suite, "system");
    tcase_add_test(tests, without_cgroups_the_machine_is_the_limit);
    tcase_add_test(tests, version_2_takes_the_least_of_its_ancestors);
    tcase_add_test(tests, a_namespace_has_its_limit_at_the_top);
    tcase_add_test(tests, version_1_follows_the_memory_controller);
    tcase_add_test(tests, a_container_mounts_only_its_subtree);
    tcase_add_test(tests, version_1_tells_of_a_parent_that_cannot_be_seen);
    tcase_add_test(tests, a_hierarchy_may_be_mounted_anywhere);
    tcase_add_test(tests, controllers_may_be_named_in_the_other_order);
    tcase_add_test(tests, nonsense_is_no_limit);
    tcase_add_test(tests, version_2_quota_rounds_up);
    tcase_add_test(tests, version_1_quota);
    tcase_add_test(tests, affinity_limits_cpus);
    return suite;
}
