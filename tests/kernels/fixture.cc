#include "tests/kernels/fixture.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <map>

#include "absl/strings/escaping.h"
#include "kernels/cpu/backend.h"
#include "kernels/cpu/scalar.h"
#include "kernels/cpu/target.h"
#include "kernels/cuda/backend.h"

namespace lanewise::test {
namespace {

std::unique_ptr<Backend> OpenBackend(const std::string& name) {
  if (name != "cuda") return cpu::MakeBackend({.threads = 3, .target = name}).value_or(nullptr);
  auto gpus = cuda::MakeBackends({.pinned_bytes = size_t{16} << 30});
  return gpus.ok() ? std::move(gpus->front()) : nullptr;
}

}  // namespace

expr::Compiler& SharedCompiler() {
  static expr::Compiler compiler(cpu::EvaluateScalar);
  return compiler;
}

std::vector<std::string> BackendNames() {
  std::vector<std::string> names;
  for (const cpu::Target& target : cpu::Target::Supported()) names.emplace_back(target.name());
  names.emplace_back("cuda");
  return names;
}

Backend* BackendNamed(const std::string& name) {
  // Never destroyed, since the CUDA runtime may be gone by then.
  static auto& backends = *new std::map<std::string, std::unique_ptr<Backend>>();
  if (!backends.contains(name)) backends[name] = OpenBackend(name);
  return backends[name].get();
}

Backend& ReferenceBackend() { return *BackendNamed(BackendNames().front()); }

void OnEveryBackend::SetUp() {
  if (BackendNamed(GetParam()) != nullptr) return;
  const absl::Status reason = cuda::MakeBackends().status();
  ASSERT_EQ(std::getenv("LANEWISE_REQUIRE_GPU"), nullptr) << reason;
  GTEST_SKIP() << reason.message();
}

absl::StatusOr<std::vector<Tensor>> TryRun(Backend& backend, std::string_view expression,
                                           const Inputs& inputs) {
  return Evaluate(SharedCompiler(), backend, {expression, inputs});
}

Tensor RunOne(Backend& backend, std::string_view expression, const Inputs& inputs) {
  auto outputs = TryRun(backend, expression, inputs);
  if (!outputs.ok()) {
    throw std::runtime_error(absl::StrCat(expression, ": ", outputs.status().ToString()));
  }
  return outputs->front();
}

Tensor RunResident(Backend& backend, std::string_view expression, Inputs inputs) {
  const auto copied = [&](const Tensor& from, const Buffer& to) {
    EXPECT_EQ(backend.Copy(from.buffer.data(), to.data(), from.spec.bytes()), absl::OkStatus());
    return Tensor{from.spec, to};
  };
  for (NamedTensor& input : inputs) {
    input.tensor =
        copied(input.tensor, backend.AllocateResident(input.tensor.spec.bytes()).value());
  }
  const Tensor kept =
      Evaluate(SharedCompiler(), backend, {expression, inputs, {}, true}).value()[0];
  return copied(kept, Buffer::OnHost(kept.spec.bytes()).value());
}

Tensor TensorOf(DType dtype, Shape shape, const std::vector<double>& values) {
  Tensor tensor = *Tensor::OnHost({dtype, std::move(shape)});
  for (int64_t i = 0; i < tensor.spec.elements(); ++i) Put(tensor, i, values[i % values.size()]);
  return tensor;
}

Tensor VectorOf(DType dtype, const std::vector<double>& values) {
  return TensorOf(dtype, {std::ssize(values)}, values);
}

Tensor RandomBits(DType dtype, Shape shape, Random& random) {
  Tensor tensor = *Tensor::OnHost({dtype, std::move(shape)});
  std::generate_n(tensor.buffer.data(), tensor.spec.bytes(),
                  [&] { return static_cast<std::byte>(random()); });
  return tensor;
}

Number At(const Tensor& tensor, int64_t index) {
  return ReadElement(tensor.spec.dtype, tensor.buffer.data() + index * SizeOf(tensor.spec.dtype));
}

void Put(const Tensor& tensor, int64_t index, const Number& number) {
  WriteElement(tensor.spec.dtype, number, tensor.buffer.data() + index * SizeOf(tensor.spec.dtype));
}

std::vector<double> ValuesOf(const Tensor& tensor) {
  std::vector<double> values(tensor.spec.elements());
  for (size_t i = 0; i < values.size(); ++i) values[i] = AsComplex(At(tensor, i)).real();
  return values;
}

long double UlpOf(DType dtype, long double value) {
  static const std::map<DType, std::pair<int, int>> kFractionBitsAndMinExponent = {
      {DType::kFloat16, {10, -14}},
      {DType::kBFloat16, {7, -126}},
      {DType::kFloat32, {23, -126}},
      {DType::kFloat64, {52, -1022}}};
  const auto [fraction_bits, min_exponent] = kFractionBitsAndMinExponent.at(RealOf(dtype));
  return std::ldexp(1.0L, std::max(std::ilogb(value), min_exponent) - fraction_bits);
}

testing::AssertionResult SameBits(const Tensor& actual, const Tensor& expected) {
  if (actual.spec != expected.spec) {
    return testing::AssertionFailure()
           << NameOf(actual.spec.dtype) << ShapeText(actual.spec.shape) << " is not "
           << NameOf(expected.spec.dtype) << ShapeText(expected.spec.shape);
  }
  const std::byte* first = actual.buffer.data();
  const size_t byte =
      std::mismatch(first, first + actual.spec.bytes(), expected.buffer.data()).first - first;
  if (byte == actual.spec.bytes()) return testing::AssertionSuccess();
  const size_t size = SizeOf(actual.spec.dtype);
  const auto describe = [&, index = byte / size](const Tensor& tensor) {
    const std::string_view bytes(reinterpret_cast<const char*>(tensor.buffer.data()) + index * size,
                                 size);
    return absl::StrCat(NumberText(At(tensor, index)), " (bytes ", absl::BytesToHexString(bytes),
                        ")");
  };
  return testing::AssertionFailure()
         << NameOf(actual.spec.dtype) << " element " << byte / size << " is " << describe(actual)
         << ", not " << describe(expected);
}

}  // namespace lanewise::test
