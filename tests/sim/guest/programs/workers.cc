// Threads that share a queue, and exceptions that cross between them.
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace shop
{
static inline unsigned long scramble(unsigned long x)
{
    return (x ^ (x >> 29)) * 0xbf58476d1ce4e5b9;
}

struct Worker {
    __attribute__((noinline)) static unsigned long grind(unsigned long job)
    {
        if (job % 5 == 4) throw std::runtime_error("a bad job");
        for (int i = 0; i < 20000; i++) job = scramble(job + i);
        return job;
    }
};
} // namespace shop

int main()
{
    enum { JOBS = 12 };
    std::mutex lock;
    std::condition_variable changed;
    int offered = 0, taken = 0;
    std::promise<unsigned long> results[JOBS];
    auto serve = [&] {
        for (;;) {
            std::unique_lock<std::mutex> held(lock);
            changed.wait(held, [&] { return taken < offered || taken == JOBS; });
            if (taken == JOBS) return;
            int job = taken++;
            held.unlock();
            changed.notify_all();
            try {
                results[job].set_value(shop::Worker::grind(job));
            } catch (...) {
                results[job].set_exception(std::current_exception());
            }
        }
    };
    std::thread threads[] = {std::thread(serve), std::thread(serve), std::thread(serve)};
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    {
        std::lock_guard<std::mutex> held(lock);
        offered = JOBS;
    }
    changed.notify_all();
    for (auto &result : results) {
        try {
            std::printf("%lx\n", result.get_future().get());
        } catch (const std::exception &error) {
            std::puts(error.what());
        }
    }
    for (auto &thread : threads) thread.join();
}
