#include "tests/fuzz/choices.h"

namespace lanewise::fuzz {

size_t Choices::Below(size_t count) {
  size_t value = 0;
  for (size_t rest = count - 1; rest > 0 && !bytes_.empty(); rest >>= 8, bytes_.remove_prefix(1)) {
    value = value << 8 | static_cast<unsigned char>(bytes_.front());
  }
  return value % count;
}

std::string Choices::Raw(size_t most) {
  const size_t size = Below(most + 1);
  std::string raw(bytes_.substr(0, size));
  bytes_.remove_prefix(raw.size());
  return raw;
}

void Choices::Damage(std::string& text) {
  if (OneIn(8)) text = Raw(255);
  do {
    const size_t at = Below(text.size() + 1);
    const std::string part = text.substr(at, 1 + Below(8));
    switch (Below(5)) {
      case 0:
        text.erase(at, part.size());
        break;
      case 1:
        text.replace(at, 1, 1, static_cast<char>(Below(256)));
        break;
      case 2:
        text.insert(at, Raw(12));
        break;
      case 3:
        for (int copies = Among({1, 2, 20, 130, 1100}); copies > 0; --copies) text.insert(at, part);
        break;
      default:
        text.resize(at);
    }
  } while (OneIn(3));
}

}  // namespace lanewise::fuzz
