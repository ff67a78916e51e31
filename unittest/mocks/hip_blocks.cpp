// Runs a block of threads as coroutines, in wavefronts of any width.
#include "hip_blocks.h"

#include <ucontext.h>

#include <algorithm>
#include <memory>
#include <vector>

MockIndex mock_thread, mock_block, mock_block_size, mock_grid_size;

namespace {

struct Thread {
  enum State { READY, SHUFFLING, AT_BARRIER, DONE } state = READY;
  ucontext_t context{};
  double value = 0;
  int offset = 0;
  char stack[1 << 16];
};

std::vector<std::unique_ptr<Thread>> threads;
Thread *running;
ucontext_t scheduler;
const MockKernel *current_kernel;
void **current_arguments;
int current_warp;

void stop(Thread::State state)
{
  running->state = state;
  swapcontext(&running->context, &scheduler);
}

void run_thread()
{
  current_kernel->call(current_arguments);
  stop(Thread::DONE);
}

// Until all its threads are done or at a barrier.
void run_wavefront(unsigned first, unsigned end)
{
  const MockIndex &size = mock_block_size;
  for (;;) {
    unsigned shuffling = 0;
    for (unsigned n = first; n < end; n++) {
      running = threads[n].get();
      mock_thread = {n % size.x, n / size.x % size.y, n / size.x / size.y};
      if (running->state != Thread::DONE) swapcontext(&scheduler, &running->context);
      shuffling += running->state == Thread::SHUFFLING;
    }
    if (!shuffling) return;
    require(shuffling == end - first, "only part of a wavefront came to a shuffle");
    std::vector<double> offered;
    for (unsigned n = first; n < end; n++) offered.push_back(threads[n]->value);
    for (unsigned n = first; n < end; n++)
      threads[n]->value = offered.at((n - first) ^ threads[n]->offset);
  }
}

void add_thread()
{
  threads.push_back(std::make_unique<Thread>());
  getcontext(&threads.back()->context);
}

void run_block(unsigned count)
{
  for (unsigned n = 0; n < count; n++) {
    if (n == threads.size()) add_thread();
    Thread &thread = *threads[n];
    thread.state = Thread::READY;
    thread.context.uc_stack = {thread.stack, 0, sizeof thread.stack};
    makecontext(&thread.context, run_thread, 0);
  }
  for (unsigned done = 0; done < count;) {
    for (unsigned first = 0; first < count; first += current_warp)
      run_wavefront(first, std::min(first + current_warp, count));
    done = std::count_if(threads.begin(), threads.begin() + count,
                         [](const auto &thread) { return thread->state == Thread::DONE; });
    require(done == 0 || done == count, "only part of a block came to a barrier");
  }
}

}    // namespace

void mock_barrier()
{
  stop(Thread::AT_BARRIER);
}

double mock_shuffle_xor(double value, int offset, int width)
{
  require(width == current_warp, "a kernel was compiled for another wavefront");
  running->value = value;
  running->offset = offset;
  stop(Thread::SHUFFLING);
  return running->value;
}

void run_grid(const MockKernel &kernel, void **arguments, MockIndex grid, MockIndex block, int warp)
{
  current_kernel = &kernel;
  current_arguments = arguments;
  current_warp = warp;
  mock_grid_size = grid;
  mock_block_size = block;
  for (unsigned n = 0; n < grid.x * grid.y * grid.z; n++) {
    mock_block = {n % grid.x, n / grid.x % grid.y, n / grid.x / grid.y};
    run_block(block.x * block.y * block.z);
  }
}
