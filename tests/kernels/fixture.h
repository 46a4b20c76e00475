// Tensors and back ends for tests.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "kernels/backend/evaluate.h"
#include "kernels/tensor/number.h"

namespace lanewise::test {

using Inputs = std::vector<NamedTensor>;
using Random = std::mt19937_64;

expr::Compiler& SharedCompiler();

// "cuda" or a CPU target; null if this machine has none such.
Backend* BackendNamed(const std::string& name);

// The fastest CPU target, which the others are compared with.
Backend& ReferenceBackend();

absl::StatusOr<std::vector<Tensor>> TryRun(Backend& backend, std::string_view expression,
                                           const Inputs& inputs = {});

// The first output. Fails the test, with an exception, if there is none.
Tensor RunOne(Backend& backend, std::string_view expression, const Inputs& inputs = {});

// Like RunOne, with the inputs and the output kept in the back end's own memory.
Tensor RunResident(Backend& backend, std::string_view expression, Inputs inputs);

Tensor TensorOf(DType dtype, Shape shape, const std::vector<double>& values);
Tensor VectorOf(DType dtype, const std::vector<double>& values);

// Any bits at all.
Tensor RandomBits(DType dtype, Shape shape, Random& random);

Number At(const Tensor& tensor, int64_t index);
void Put(const Tensor& tensor, int64_t index, const Number& number);
std::vector<double> ValuesOf(const Tensor& tensor);

// The distance between neighbours of a float dtype around `value`.
long double UlpOf(DType dtype, long double value);

testing::AssertionResult SameBits(const Tensor& actual, const Tensor& expected);

// Matches a status or a StatusOr.
MATCHER_P2(FailsWith, code, text, "") {
  const absl::Status status = [](const auto& result) {
    if constexpr (requires { result.status(); }) {
      return result.status();
    } else {
      return result;
    }
  }(arg);
  *result_listener << status;
  return status.code() == code && status.message().contains(text);
}

// One test body for every back end. A missing one shows as skipped, unless it is the GPU and
// LANEWISE_REQUIRE_GPU is set.
class OnEveryBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  Backend& backend() const { return *BackendNamed(GetParam()); }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define LANEWISE_ON_EVERY_BACKEND(Suite)                                 \
  class Suite : public OnEveryBackend {};                                \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(BackendNames()), \
                           [](const auto& backend) { return backend.param; })

// NOLINTEND(bugprone-macro-parentheses)

std::vector<std::string> BackendNames();

}  // namespace lanewise::test
