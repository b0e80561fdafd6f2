#include "process/cores.hpp"

#include <fcntl.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/io/files.hpp"

namespace restep {
namespace {

// Empty if it can't be read.
std::string kernel_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return std::string(trim(read_at(file.get(), 0, 4096)));
}

// Version 2 of control groups has one file, "200000 100000" or "max 100000". Version 1 has two, and -1 for no limit.
std::optional<double> quota_in(const std::string& folder) {
  Strings parts = split(kernel_file(folder + "/cpu.max"), ' ');
  if (parts.size() != 2)
    parts = {kernel_file(folder + "/cpu.cfs_quota_us"), kernel_file(folder + "/cpu.cfs_period_us")};
  const double cores = parse_number(parts[0]).value_or(0) / parse_number(parts[1]).value_or(1);
  return cores > 0 ? std::optional(cores) : std::nullopt;
}

}  // namespace

std::optional<double> control_group_quota(const std::string& membership, const std::string& mount) {
  std::optional<double> least = quota_in(mount);
  for (const std::string& line : split(membership, '\n')) {
    const Strings fields = split(line, ':');  // "0::/jobs/7" in version 2, "4:cpu,cpuacct:/jobs/7" in version 1.
    if (fields.size() < 3 || (!fields[1].empty() && std::ranges::count(split(fields[1], ','), "cpu") == 0)) continue;
    std::string folder = mount + "/" + fields[1];
    for (const std::string& name : split(line.substr(fields[0].size() + fields[1].size() + 2), '/')) {
      folder += "/" + name;
      if (const std::optional<double> quota = quota_in(folder)) least = std::min(*quota, least.value_or(*quota));
    }
  }
  return least;
}

int usable_cores() {
  cpu_set_t set;
  double cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
  cores = std::min(cores, control_group_quota(kernel_file("/proc/self/cgroup"), "/sys/fs/cgroup").value_or(cores));
  if (const char* granted = std::getenv("SLURM_CPUS_PER_TASK"); granted != nullptr && parse_number(granted) >= 1)
    cores = std::min(cores, parse_number(granted).value_or(cores));
  return static_cast<int>(std::ceil(cores));
}

}  // namespace restep
