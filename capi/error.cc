#include <exception>
#include <new>
#include <string>

#include "capi/guard.h"
#include "core/runtime/os/file.h"

struct pbk_error {
  pbk_code code;
  const char* message;
  int32_t system_number = 0;
};

namespace pullback {
namespace {

// Static, since there may be no memory to make one.
constinit pbk_error out_of_memory{PBK_OUT_OF_MEMORY, "out of memory"};

struct OwnedError : pbk_error {
  OwnedError(pbk_code code, const char* op, const char* what, int32_t system_number = 0)
      : pbk_error{code, nullptr, system_number}, text(Concat(op, ": ", what)) {
    message = text.c_str();
  }
  std::string text;
};

}  // namespace

pbk_error* CurrentError(const char* op) noexcept {
  try {
    try {
      throw;
    } catch (const os::FileError& error) {
      return new OwnedError(error.code(), op, error.what(), error.number());
    } catch (const Error& error) {
      return new OwnedError(error.code(), op, error.what());
    } catch (const std::bad_alloc&) {
      return new OwnedError(PBK_OUT_OF_MEMORY, op, out_of_memory.message);
    } catch (const std::exception& error) {
      return new OwnedError(PBK_INTERNAL, op, error.what());
    } catch (...) {
      return new OwnedError(PBK_INTERNAL, op, "an unknown exception");
    }
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  }
}

}  // namespace pullback

pbk_code pbk_error_code(const pbk_error* error) { return error != nullptr ? error->code : PBK_OK; }

const char* pbk_error_message(const pbk_error* error) {
  return error != nullptr ? error->message : "";
}

int32_t pbk_error_errno(const pbk_error* error) {
  return error != nullptr ? error->system_number : 0;
}

void pbk_error_destroy(pbk_error* error) {
  if (error != &pullback::out_of_memory) delete static_cast<pullback::OwnedError*>(error);
}
