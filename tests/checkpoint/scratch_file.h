#ifndef PULLBACK_TESTS_CHECKPOINT_SCRATCH_FILE_H_
#define PULLBACK_TESTS_CHECKPOINT_SCRATCH_FILE_H_

#include <filesystem>
#include <random>
#include <string>

namespace pullback::test {

// The name of a file in a new folder, which is removed at the end of the scope.
class ScratchFile {
 public:
  ScratchFile() {
    do {
      const std::string name = "pullback-" + std::to_string(std::random_device()());
      folder_ = std::filesystem::temp_directory_path() / name;
    } while (!std::filesystem::create_directory(folder_));
    path_ = (folder_ / "model.safetensors").generic_string();
  }
  ScratchFile(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  const std::filesystem::path& folder() const { return folder_; }
  const char* path() const { return path_.c_str(); }
  auto FilesInFolder() const {
    return std::ranges::distance(std::filesystem::directory_iterator(folder_));
  }

 private:
  std::filesystem::path folder_;
  std::string path_;
};

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_CHECKPOINT_SCRATCH_FILE_H_
