#include "core/ascend/operator.h"

namespace pullback::ascend {

std::string OperatorSymbols::WhyMissing() {
  const Cann& cann = LoadCann();
  if ((chips_ & cann.chip) == 0) return Concat(name_, " does not run on ", cann.chip_name);
  if (cann.version < first_version_) {
    return Concat(name_, " needs CANN ", first_version_ / Version(1, 0), ".",
                  first_version_ % Version(1, 0) / Version(0, 1), " or later");
  }
  if (!looked_up_) {
    prepare_ = cann.FindOperatorSymbol(library_, Concat(name_, "GetWorkspaceSize"));
    launch_ = cann.FindOperatorSymbol(library_, name_);
    looked_up_ = true;
  }
  return prepare_ != nullptr && launch_ != nullptr ? "" : Concat("this CANN lacks ", name_);
}

}  // namespace pullback::ascend
