package pullback;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** Keeps a native object or a direct buffer alive until it is closed and no call is using it. */
final class Handle {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final long OPEN = 1;
  private static final long USE = 2;

  /** OPEN until closed, plus USE for each user. Whoever takes it to zero frees the object. */
  private final AtomicLong state = new AtomicLong(OPEN);
  private final Cleaner.Cleanable cleanable;
  private volatile Buffer buffer;

  Handle(long address, LongConsumer destroy) {
    cleanable = CLEANER.register(this, () -> destroy.accept(address));
  }

  Handle(Buffer buffer) {
    cleanable = null;
    this.buffer = buffer;
  }

  /** Null for a native object. Valid between acquire and release. */
  Buffer buffer() {
    return buffer;
  }

  /** Returns false if it is closed. Otherwise the caller must call {@link #release}. */
  boolean acquire() {
    return (state.getAndUpdate(now -> (now & OPEN) == 0 ? now : now + USE) & OPEN) != 0;
  }

  void release() {
    if (state.addAndGet(-USE) == 0) {
      free();
    }
    Reference.reachabilityFence(this);
  }

  void close() {
    if (state.getAndUpdate(now -> now & ~OPEN) == OPEN) {
      free();
    }
  }

  private void free() {
    buffer = null;
    if (cleanable != null) {
      cleanable.clean();
    }
  }
}
