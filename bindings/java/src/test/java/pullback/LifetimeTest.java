package pullback;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LifetimeTest extends WithContext {
  private static final int SIZE = 384;

  @Test
  void useAfterCloseThrows() {
    Tensor tensor = filled(1, 2);
    Tensor view = tensor.view(0, longs(1), longs(1));
    tensor.close();
    tensor.close();
    assertThrows(IllegalStateException.class, view::toFloatArray);
    assertThrows(IllegalStateException.class, () -> DLPack.exportTensor(tensor));
    assertThrows(IllegalStateException.class, () -> Matmul.forward(context, tensor, tensor));
    context.close();
    assertThrows(IllegalStateException.class, context::threads);
    assertThrows(IllegalStateException.class, () -> filled(1, 2).copy(context, Device.CPU));
  }

  @Test
  void aHandleIsFreedOnceByItsLastUserOrTheCollector() throws InterruptedException {
    List<Long> freed = new ArrayList<>();
    Handle handle = new Handle(7, freed::add);
    assertTrue(handle.acquire());
    handle.close();
    assertFalse(handle.acquire());
    assertEquals(List.of(), freed);
    handle.release();
    handle.close();
    assertEquals(List.of(7L), freed);

    CountDownLatch collected = new CountDownLatch(1);
    new Handle(8, address -> collected.countDown());
    System.gc();
    assertTrue(collected.await(30, TimeUnit.SECONDS));
  }

  @Test
  void closingDuringACallEndsInAResultOrAnException() throws InterruptedException {
    for (int round = 0; round < 30; round++) {
      Context doomed = Context.create();
      Tensor ones = DLPack.importTensor(DLPack.exportTensor(filled(1, SIZE, SIZE)));
      CountDownLatch running = new CountDownLatch(1);
      CompletableFuture<?> caller = CompletableFuture.runAsync(() ->
          assertThrows(IllegalStateException.class, () -> {
            while (true) {
              running.countDown();
              assertEquals(SIZE, Matmul.forward(doomed, ones, ones).buffer().getFloat());
            }
          }));
      running.await();
      Thread.sleep(round % 3);
      ones.close();
      doomed.close();
      caller.join();
    }
  }

  @Test
  void temporariesSurviveConstantCollection() {
    CompletableFuture<?> calls = CompletableFuture.runAsync(() -> {
      float[] expected = filled(2 * SIZE, SIZE, SIZE).toFloatArray();
      for (int round = 0; round < 20; round++) {
        assertArrayEquals(expected, Matmul.forward(
            Context.create(), filled(1, SIZE, SIZE), filled(2, SIZE, SIZE)).toFloatArray());
      }
    });
    while (!calls.isDone()) {
      System.gc();
    }
    calls.join();
  }

  @Test
  void anExportHoldsItsMemoryUntilItsDeleterRuns() {
    Tensor source = Tensor.of(floats(1, 2, 3));
    WeakReference<Object> memory = new WeakReference<>(source.handle.buffer());
    long managed = DLPack.exportLegacyTensor(source.view(2, longs(2), longs(-1)));
    source.close();
    System.gc();
    assertFalse(memory.refersTo(null));
    try (Tensor imported = DLPack.importLegacyTensor(managed)) {
      assertArrayEquals(floats(3, 2), imported.toFloatArray());
    }
    System.gc();
    assertTrue(memory.refersTo(null));
  }
}
