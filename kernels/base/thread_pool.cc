#include "kernels/base/thread_pool.h"

#include <pthread.h>

#include <utility>

namespace lanewise {

ThreadPool::ThreadPool(const char* name, int threads) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this] {
      while (Task task = Next()) std::move(task)();
    });
    pthread_setname_np(threads_.back().native_handle(), name);
  }
}

ThreadPool::~ThreadPool() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::Post(Task task) {
  // Signals under the lock: once the task can run, its owner may destroy the pool.
  const Lock lock(mutex_);
  tasks_.push_back(std::move(task));
  posted_.notify_one();
}

ThreadPool::Task ThreadPool::Next() {
  Lock lock(mutex_);
  while (tasks_.empty() && !stopping_) lock.Wait(posted_);
  if (tasks_.empty()) return nullptr;
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

}  // namespace lanewise
