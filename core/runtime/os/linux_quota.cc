// /proc/self/cgroup names our group in each hierarchy, and /proc/self/mountinfo says where that
// hierarchy's files are. See cgroups(7) and proc_pid_mountinfo(5).
#include "core/runtime/os/linux_quota.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

namespace pullback::os {
namespace {

// Empty if there is no such file.
std::string ReadFile(const std::string& path) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "re"));
  std::string text;
  std::array<char, 1024> chunk{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
  }
  return text;
}

// Removes from `text` its first field, and the separator after it.
std::string_view TakeField(std::string_view& text, std::string_view separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + separator.size(), text.size()));
  return field;
}

bool ListsCpu(std::string_view names) {
  while (!names.empty()) {
    if (TakeField(names, ",") == "cpu") return true;
  }
  return false;
}

// mountinfo writes a space as \040, and a backslash as \134.
std::string Unescape(std::string_view text) {
  std::string path(TakeField(text, "\\"));
  while (text.size() >= 3) {
    const std::string_view digits = text.substr(0, 3);
    uint8_t code = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), code, 8);
    text.remove_prefix(digits.size());
    path += static_cast<char>(code);
    path += TakeField(text, "\\");
  }
  return path;
}

struct Group {
  bool is_v1 = false;
  std::string path;
};

// Each line is "id:controllers:path". Version 2, which lists no controllers, has the CPU's unless
// a hierarchy of version 1 does.
Group CpuGroup(std::string_view memberships) {
  Group group;
  while (!memberships.empty()) {
    std::string_view line = TakeField(memberships, "\n");
    TakeField(line, ":");
    const std::string_view controllers = TakeField(line, ":");
    if (ListsCpu(controllers)) return {true, std::string(line)};
    if (controllers.empty()) group.path = line;
  }
  return group;
}

struct Mount {
  std::string top;  // The group at the mount point, with no final slash: in Docker, the container.
  std::string point;
};

// Each line is "id parent device top point ... - type source options".
std::vector<Mount> MountsOf(const Group& group, std::string_view mountinfo) {
  std::vector<Mount> mounts;
  while (!mountinfo.empty()) {
    std::string_view tail = TakeField(mountinfo, "\n");
    std::string_view head = TakeField(tail, " - ");
    const std::string_view type = TakeField(tail, " ");
    TakeField(tail, " ");
    if (group.is_v1 ? type != "cgroup" || !ListsCpu(tail) : type != "cgroup2") continue;
    for (int skipped = 0; skipped < 3; ++skipped) TakeField(head, " ");
    const std::string_view top = TakeField(head, " ");
    mounts.push_back({top == "/" ? "" : Unescape(top), Unescape(TakeField(head, " "))});
  }
  return mounts;
}

// Both versions give a quota and then a period. "max" and -1 mean no limit.
int64_t QuotaIn(const std::string& folder, bool is_v1) {
  const std::string text =
      is_v1 ? ReadFile(folder + "/cpu.cfs_quota_us") + ReadFile(folder + "/cpu.cfs_period_us")
            : ReadFile(folder + "/cpu.max");
  char* rest = nullptr;
  const int64_t quota = std::strtoll(text.c_str(), &rest, 10);
  const int64_t period = std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? std::max<int64_t>(quota / period, 1) : kNoQuota;
}

}  // namespace

int64_t CpuQuota(const std::string& root) {
  const Group group = CpuGroup(ReadFile(root + "/proc/self/cgroup"));
  int64_t cpus = kNoQuota;
  for (const Mount& mount : MountsOf(group, ReadFile(root + "/proc/self/mountinfo"))) {
    if (!(group.path + '/').starts_with(mount.top + '/')) continue;
    // Every group from the mount point down to ours limits us.
    std::string folder = root + mount.point;
    for (auto below = std::string_view(group.path).substr(mount.top.size());;) {
      folder.append(TakeField(below, "/")) += '/';
      cpus = std::min(cpus, QuotaIn(folder, group.is_v1));
      if (below.empty()) break;
    }
  }
  return cpus;
}

}  // namespace pullback::os
