// A lock that both clang's thread-safety analysis and ThreadSanitizer can see. The former does not
// know std::mutex, and the latter cannot look into the prebuilt absl::Mutex.
#pragma once

#include <condition_variable>
#include <mutex>

#include "absl/base/thread_annotations.h"

namespace lanewise {

class ABSL_LOCKABLE Mutex {
 private:
  friend class Lock;
  std::mutex mutex_;
};

class ABSL_SCOPED_LOCKABLE Lock {
 public:
  explicit Lock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : lock_(mutex.mutex_) {}
  ~Lock() ABSL_UNLOCK_FUNCTION() {}  // NOLINT(modernize-use-equals-default): for the annotation

  void Wait(std::condition_variable& signal) { signal.wait(lock_); }

 private:
  std::unique_lock<std::mutex> lock_;
};

}  // namespace lanewise
