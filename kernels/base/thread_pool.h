// Threads that run tasks in the order they were posted.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "kernels/base/mutex.h"

namespace lanewise {

class ThreadPool {
 public:
  using Task = absl::AnyInvocable<void() &&>;

  // `name` shows in debuggers and profilers, and has at most 15 characters.
  ThreadPool(const char* name, int threads);

  // Runs all tasks first, also those that they post.
  ~ThreadPool();

  void Post(Task task) ABSL_LOCKS_EXCLUDED(mutex_);

  int size() const { return static_cast<int>(threads_.size()); }

 private:
  // Waits for a task; gives an empty one when the pool stops.
  Task Next() ABSL_LOCKS_EXCLUDED(mutex_);

  Mutex mutex_;
  std::condition_variable posted_;
  std::deque<Task> tasks_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

}  // namespace lanewise
