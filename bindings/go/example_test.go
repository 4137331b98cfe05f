package pullback_test

import (
	"errors"
	"fmt"
	"log"

	"pullback"
)

func ExampleContext_MatmulBackward() {
	ctx, err := pullback.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.Close()

	a, _ := pullback.FromSlice([]float32{1, 2, 3, 4}, 2, 2)
	b, grad := pullback.Vector([]float32{5, 6}), pullback.Vector([]float32{1, 1})
	var gradB pullback.Tensor // The first call allocates it. The gradient of a is not wanted.
	for range 2 {
		if err := ctx.MatmulBackward(nil, &gradB, grad, a, b, pullback.Accumulate); err != nil {
			log.Fatal(err)
		}
		fmt.Println(pullback.Data[float32](&gradB))
	}
	// Output:
	// [4 6] <nil>
	// [8 12] <nil>
}

func ExampleContext_LSTM() {
	ctx, _ := pullback.NewContext(nil)
	defer ctx.Close()

	params, _ := ctx.LSTMInit(8, 32, nil)
	x, _ := pullback.FromSlice(make([]float32, 20*2*8), 20, 2, 8)
	options := &pullback.LSTMOptions{Lengths: pullback.Vector([]int{20, 7})}
	var y pullback.Tensor
	var tape pullback.Tape
	var none pullback.LSTMState
	if err := ctx.LSTM(&y, none, &tape, x, none, params, options); err != nil {
		log.Fatal(err)
	}
	// For the loss sum(y*y)/2, the gradient of y is y.
	grads := pullback.LSTMGrads{Params: pullback.NewDestinations(len(params))}
	if err := ctx.LSTMBackward(grads, &y, none, x, params, &tape); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y.Shape(), grads.Params[0])
	// Output: [20 2 32] float32[128 8] on cpu
}

func ExampleTensor_View() {
	ctx, _ := pullback.NewContext(nil)
	defer ctx.Close()

	transposed, _ := pullback.Vector([]int32{1, 2, 3, 4, 5, 6}).View(0, []int{3, 2}, []int{1, 3})
	var rowMajor pullback.Tensor
	if err := ctx.Copy(&rowMajor, transposed); err != nil {
		log.Fatal(err)
	}
	fmt.Println(pullback.Data[int32](&rowMajor))
	// Output: [1 4 2 5 3 6] <nil>
}

func ExampleFromSlice() {
	_, err := pullback.FromSlice([]float32{1, 2, 3}, 2, 2)
	fmt.Println(errors.Is(err, pullback.ErrInvalidArgument))
	fmt.Println(err)
	// Output:
	// true
	// pullback: FromSlice: data has 3 elements, expected 4 for the shape [2 2]
}
