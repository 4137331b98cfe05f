#include "core/checkpoint/checkpoint.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "core/checkpoint/json.h"
#include "core/runtime/arena.h"
#include "core/tensor/intake.h"
#include "core/tensor/overlap.h"

namespace pullback::checkpoint {
namespace {

// The sizes of the format's dtypes. With the widest first, every tensor in a file is aligned.
constexpr int64_t kElementSizes[] = {8, 4, 2, 1};

std::string LabelOf(const char* path) {
  constexpr size_t kLongestPath = 4096;
  return Concat(Quoted{path, kLongestPath});
}

// Runs `body`, whose errors are all about one file, and names that file in them.
void About(const std::string& label, FunctionRef<void()> body) {
  try {
    body();
  } catch (const os::FileError& error) {
    throw os::FileError(error.number(), Concat(label, ": ", error.what()));
  } catch (const Error& error) {
    Fail(error.code(), label, ": ", error.what());
  }
}

View ReadArgument(const DLTensor* tensor, Name name) {
  Require(tensor != nullptr, name, " is NULL, expected a tensor");
  View view = ReadTensor(*tensor, name);
  Require(view.data != nullptr || view.empty(), name, " is ", view.shape, " but its data is NULL");
  return view;
}

// Its bytes begin at 0, until the entries are laid out.
Entry EntryFor(const NamedTensor& named) {
  Require(named.name != kMetadataName, "a tensor is named ", kMetadataName,
          ", which the format reserves for the metadata");
  const std::string label = Concat("tensor ", Quoted{named.name});
  const View view = ReadArgument(named.tensor, label.c_str());
  Entry entry{named.name,
              FindEncoding(view.dtype),
              {view.shape.begin(), view.shape.end()},
              {0, view.count() * view.dtype.size()}};
  if (entry.encoding == nullptr) {
    Fail(PBK_UNSUPPORTED, label, " is ", view.dtype, ", which safetensors cannot hold");
  }
  if (view.dtype.lanes > 1) {
    Require(view.rank() > 0, label, " has rank 0, expected an axis for its pairs of 4-bit floats");
    entry.shape.back() = CheckedMul(entry.shape.back(), view.dtype.lanes, view.name);
    CheckedCount(Dims(entry.shape), view.name);
  }
  return entry;
}

// Gives each entry its place in the data, and returns their indices in that order.
std::vector<size_t> LayOut(std::span<Entry> entries) {
  std::vector<size_t> order;
  int64_t end = 0;
  for (const int64_t element_size : kElementSizes) {
    for (size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].encoding->dtype.size() != element_size) continue;
      entries[i].bytes = {end, CheckedAdd(end, entries[i].bytes.size(), "the checkpoint")};
      end = entries[i].bytes.end;
      order.push_back(i);
    }
  }
  return order;
}

// The shape in elements of the entry's dtype, which must be whole bytes.
Dims ShapeOf(const Entry& entry) {
  Dims shape(entry.shape);
  const DType dtype = entry.encoding->dtype;
  if (dtype.bits % CHAR_BIT == 0) return shape;
  if (dtype.lanes == 1 || shape.back() % dtype.lanes != 0) {
    Fail(PBK_UNSUPPORTED, "tensor ", Quoted{entry.name}, " is ", entry.encoding->name, " ", shape,
         ", expected a dtype of whole bytes, or F4 with an even last size");
  }
  shape.back() /= dtype.lanes;
  return shape;
}

}  // namespace

void Save(const char* path, std::span<const NamedTensor> tensors, std::vector<Metadatum> metadata,
          Copier copy) {
  std::vector<Entry> entries(tensors.size());
  std::ranges::transform(tensors, entries.begin(), EntryFor);
  const std::vector<size_t> order = LayOut(entries);
  const std::string json = FormatHeader(Header(std::move(entries), std::move(metadata)));
  const uint64_t length = json.size();

  About(LabelOf(path), [&] {
    os::Replacement file(path);
    file.Write(std::as_bytes(std::span(&length, 1)));
    file.Write(std::as_bytes(std::span(json)));
    for (const size_t i : order) {
      Drain(ReadTensor(*tensors[i].tensor, {}), copy,
            [&](std::span<std::byte> bytes) { file.Write(bytes); });
    }
    file.Commit();
  });
}

template <class Origin>
void Checkpoint::Open(Origin origin) {
  About(label_, [&] { header_.emplace(ReadHeader(source_.emplace(origin), data_offset_)); });
}

Checkpoint::Checkpoint(const char* path) : label_(LabelOf(path)) { Open(path); }

Checkpoint::Checkpoint(std::span<const std::byte> memory) : label_("data") { Open(memory); }

void Checkpoint::LoadAll() {
  About(label_, [&] {
    int64_t bytes = 0;
    size_t axes = 0;
    for (const Entry& entry : header().entries()) {
      bytes += RoundUp(entry.bytes.size(), kCacheLine);
      axes += 2 * ShapeOf(entry).size();
    }
    memory_ = AllocateBlock(bytes);
    axes_.resize(axes);
    tensors_.reserve(header().entries().size());

    std::byte* data = memory_.data();
    int64_t* next_axis = axes_.data();
    for (const Entry& entry : header().entries()) {
      const Dims sizes = ShapeOf(entry);
      int64_t* const shape = next_axis;
      int64_t* const strides = std::ranges::copy(sizes, shape).out;
      next_axis = std::ranges::copy(RowMajorStrides(sizes), strides).out;
      tensors_.push_back({entry.bytes.size() > 0 ? data : nullptr, Device{}.dl(), sizes.size(),
                          entry.encoding->dtype.dl(), shape, strides, 0});
      source_->Read(data_offset_ + entry.bytes.begin, std::span(data, entry.bytes.size()));
      data += RoundUp(entry.bytes.size(), kCacheLine);
    }
    source_.reset();
  });
}

const DLTensor* Checkpoint::FindTensor(std::string_view name) const {
  const Entry* entry = header().FindEntry(name);
  return entry != nullptr && !source_ ? &tensors_[entry - header().entries().data()] : nullptr;
}

const Entry& Checkpoint::EntryOf(std::string_view name) const {
  const Entry* entry = header().FindEntry(name);
  if (entry == nullptr) Refuse("it has no tensor ", Quoted{name});
  return *entry;
}

std::string_view Checkpoint::MetadataOf(std::string_view key) const {
  const Metadatum* found = header().FindMetadatum(key);
  if (found == nullptr) Refuse(label_, ": it has no metadata ", Quoted{key});
  return found->value;
}

pbk_tensor_spec Checkpoint::SpecOf(std::string_view name) const {
  pbk_tensor_spec spec{};
  About(label_, [&] {
    const Entry& entry = EntryOf(name);
    const Dims shape = ShapeOf(entry);
    spec = {Device{}.dl(), entry.encoding->dtype.dl(), shape.size(), {}, {}};
    std::ranges::copy(shape, spec.shape);
    std::ranges::copy(RowMajorStrides(shape), spec.strides);
  });
  return spec;
}

void Checkpoint::Read(std::string_view name, const DLTensor& destination, Copier copy) const {
  const View view = ReadArgument(&destination, "destination");
  Require(!MayOverlapItself(view), "destination overlaps itself: it is ", view.shape,
          " with strides ", view.strides);
  About(label_, [&] {
    const Entry& entry = EntryOf(name);
    const Dims shape = ShapeOf(entry);
    if (view.dtype != entry.encoding->dtype || view.shape != shape) {
      Refuse("tensor ", Quoted{name}, " is ", entry.encoding->dtype, " ", shape,
             ", but destination is ", view.dtype, " ", view.shape);
    }
    if (!source_) return copy(*FindTensor(name), destination);
    int64_t offset = data_offset_ + entry.bytes.begin;
    Fill(view, copy, [&](std::span<std::byte> bytes) {
      source_->Read(offset, bytes);
      offset += std::ssize(bytes);
    });
  });
}

}  // namespace pullback::checkpoint
