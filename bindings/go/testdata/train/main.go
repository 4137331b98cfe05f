// Command train takes 100,000 small training steps and frees nothing by hand. It prints the first
// loss, the loss at step 200, and the resident MiB at steps 1,000 and 100,000.
package main

import (
	"fmt"
	"os"

	"pullback"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func residentMiB() int {
	var total, resident int
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &total, &resident))
	return resident * os.Getpagesize() >> 20
}

func main() {
	ctx := must(pullback.NewContext(nil))
	x := must(pullback.Scalar[float32](1).View(0, []int{8, 4, 2}, []int{0, 0, 0}))
	options := &pullback.LSTMOptions{NumLayers: 2, Bidirectional: true, Lengths: pullback.Vector([]int{5, 0, 3, 8})}
	params := must(ctx.LSTMInit(2, 4, &pullback.LSTMInitOptions{NumLayers: 2, Bidirectional: true, Seed: pullback.Seed(0)}))
	for step := 1; step <= 100_000; step++ {
		var y pullback.Tensor
		var tape pullback.Tape
		var none pullback.LSTMState
		grads := pullback.LSTMGrads{Params: pullback.NewDestinations(len(params))}
		must(0, ctx.LSTM(&y, none, &tape, x, none, params, options))
		must(0, ctx.LSTMBackward(grads, &y, none, x, params, &tape)) // The loss is sum(y*y)/2.
		for i, param := range params {
			weights := must(pullback.Data[float32](param))
			for j, grad := range must(pullback.Data[float32](grads.Params[i])) {
				weights[j] -= 0.05 * grad
			}
		}
		switch step {
		case 1, 200:
			var loss float32
			for _, value := range must(pullback.Data[float32](&y)) {
				loss += value * value / 2
			}
			fmt.Println(loss)
		case 1000, 100_000:
			fmt.Println(residentMiB())
			// A smaller model, to keep this quick.
			options, params = &pullback.LSTMOptions{Lengths: options.Lengths}, must(ctx.LSTMInit(2, 4, nil))
		}
	}
}
