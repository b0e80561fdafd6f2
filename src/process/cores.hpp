#pragma once

#include <optional>
#include <string>

namespace restep {

// How many processes can run at once: the least of the affinity mask, the control groups' quotas and Slurm's
// SLURM_CPUS_PER_TASK.
int usable_cores();

// The tightest processor quota, in cores, of a process's control groups and their ancestors. `membership` is the text
// of /proc/self/cgroup, and `mount` is the folder that holds the groups.
std::optional<double> control_group_quota(const std::string& membership, const std::string& mount);

}  // namespace restep
