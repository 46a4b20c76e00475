#include "kernels/cpu/move.h"

#include <algorithm>
#include <array>
#include <type_traits>

namespace lanewise::cpu {
namespace {

template <class Function>
auto VisitSize(size_t size, Function function) {
  if (size == 1) return function(uint8_t{});
  if (size == 2) return function(uint16_t{});
  if (size == 4) return function(uint32_t{});
  if (size == 8) return function(uint64_t{});
  return function(std::array<uint64_t, 2>{});
}

// Cuts the `count` elements from `first` on into parts of rows and whole rows of one plane, and
// calls `visit(offset, block)` for each.
template <class Visit>
void ForEachBlock(const Shape& shape, const Layout& layout, int64_t first, int64_t count,
                  Visit visit) {
  const int64_t columns = shape.back();
  const bool has_rows = shape.size() > 1;
  const int64_t rows = has_rows ? shape[shape.size() - 2] : 1;
  const int64_t row_stride = has_rows ? layout.strides[shape.size() - 2] : 0;
  for (const int64_t end = first + count; first < end;) {
    Block block = {1, std::min(columns - first % columns, end - first), row_stride,
                   layout.strides.back()};
    if (block.columns == columns) {
      block.rows = std::min(rows - first / columns % rows, (end - first) / columns);
    }
    visit(layout.OffsetAt(shape, first), block);
    first += block.rows * block.columns;
  }
}

}  // namespace

void Gather(CopyRun copy, size_t size, const std::byte* buffer, const Shape& shape,
            const Layout& layout, int64_t first, int64_t count, std::byte* out) {
  ForEachBlock(shape, layout, first, count, [&](int64_t offset, const Block& block) {
    copy(buffer + offset * static_cast<int64_t>(size), block, out);
    out += block.rows * block.columns * size;
  });
}

void GatherOffsets(const Shape& shape, const Layout& layout, int64_t first, int64_t count,
                   std::byte* out) {
  auto* next = reinterpret_cast<int64_t*>(out);
  ForEachBlock(shape, layout, first, count, [&](int64_t offset, const Block block) {
    for (int64_t row = 0; row < block.rows; ++row, offset += block.row_stride) {
      for (int64_t i = 0; i < block.columns; ++i) *next++ = offset + i * block.column_stride;
    }
  });
}

void CopyStrided(size_t size, const std::byte* in, int64_t in_stride, int64_t count, std::byte* out,
                 int64_t out_stride) {
  VisitSize(size, [&]<class T>(T) {
    const T* from = reinterpret_cast<const T*>(in);
    T* to = reinterpret_cast<T*>(out);
    for (int64_t i = 0; i < count; ++i) to[i * out_stride] = from[i * in_stride];
  });
}

void GatherBlock(Transpose transpose, size_t size, const std::byte* corner, const Block& block,
                 std::byte* out, int64_t pitch) {
  if (transpose != nullptr && block.row_stride == 1 && transpose(corner, block, out, pitch)) return;
  VisitSize(size, [&, block]<class T>(T) {
    // Four columns at a time, which the compiler joins into one store.
    constexpr int64_t kGroup = 4;
    const auto copy = [&](int64_t column, auto columns) {
      const T* __restrict from = reinterpret_cast<const T*>(corner) + column * block.column_stride;
      T* __restrict to = reinterpret_cast<T*>(out) + column;
      for (int64_t row = 0; row < block.rows; ++row, from += block.row_stride, to += pitch) {
        for (int64_t i = 0; i < columns; ++i) to[i] = from[i * block.column_stride];
      }
    };
    int64_t column = 0;
    for (; column + kGroup <= block.columns; column += kGroup) {
      copy(column, std::integral_constant<int64_t, kGroup>());
    }
    copy(column, block.columns - column);
  });
}

bool Take(size_t size, Table table, const int64_t* indices, int64_t index_step,
          const std::byte* mask, int64_t mask_step, int64_t count, std::byte* out) {
  return VisitSize(size, [=]<class T>(T zero) {
    const T* elements = reinterpret_cast<const T*>(table.elements);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t given = indices[i * index_step];
      const int64_t index = given < 0 ? given + table.count : given;
      const bool used = mask == nullptr || mask[i * mask_step] != std::byte{0};
      if (used && (index < 0 || index >= table.count)) return true;
      reinterpret_cast<T*>(out)[i] = *(used ? elements + index : &zero);
    }
    return false;
  });
}

}  // namespace lanewise::cpu
