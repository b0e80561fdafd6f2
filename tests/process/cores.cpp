#include "process/cores.hpp"

#include "support/catch.hpp"
#include "support/folder.hpp"

namespace restep {

TEST_CASE("The tightest quota among a control group and its ancestors counts") {
  const Folder groups;
  CHECK(!control_group_quota("0::/jobs/7\n", groups.path()));
  groups.write("jobs/7/cpu.max", "max 100000\n");
  groups.write("jobs/cpu.max", "250000 100000\n");
  groups.write("jobs/8/cpu.max", "100000 100000\n");
  CHECK(control_group_quota("0::/jobs/7\n", groups.path()) == 2.5);
  groups.write("cpu,cpuacct/old/cpu.cfs_quota_us", "50000\n");
  groups.write("cpu,cpuacct/old/cpu.cfs_period_us", "100000\n");
  CHECK(control_group_quota("5:memory:/jobs/8\n4:cpu,cpuacct:/old\n", groups.path()) == 0.5);
}

TEST_CASE("Slurm's grant limits the cores") {
  setenv("SLURM_CPUS_PER_TASK", "1", 1);
  CHECK(usable_cores() == 1);
  unsetenv("SLURM_CPUS_PER_TASK");
}

}  // namespace restep
