package onnx_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/onnx"
)

// The model sums the squares of the rows of its weight w, [[1 2] [3 4] [5 6]], that ids pick.
// It is called, and then differentiated in that weight.
func ExampleLoadFS() {
	files := fstest.MapFS{"model.onnx": {Data: embedding}} // or an embed.FS
	model, err := onnx.LoadFS(files, "model.onnx")
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()
	ctx, in := context.Background(), map[string]weft.Tensor{"ids": weft.From([]int64{0, 2})}
	fmt.Println(model.Call(ctx, in))

	weights, err := model.Weights(in)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(weft.Jit(func(g *weft.Graph, weights map[string]weft.Tensor) weft.Tensor {
		return weft.Grad(g, weights, func(w map[string]weft.Tensor) weft.Tensor { return model.ApplyWeights(g, w, in)["y"] })["w"]
	}).Call(ctx, weights))
	// Output:
	// map[y:66] <nil>
	// [[ 2  4]
	//  [ 0  0]
	//  [10 12]] <nil>
}

// The model appends x to its input past, gives that as present, and sums it. A decoder does likewise with its keys and values.
// A conversation keeps that state, so calls pass only what is new.
func Example_conversation() {
	model, err := onnx.LoadFS(fstest.MapFS{"model.onnx": {Data: summing}}, "model.onnx")
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()
	say := func(c *weft.Conversation, xs ...float32) {
		fmt.Println(c.Call(context.Background(), map[string]weft.Tensor{"x": weft.From(xs)}))
	}

	feeds := map[string]string{"present": "past"}
	first, err := model.NewConversation(feeds, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer first.Close()
	say(first, 1, 2, 3)

	state, err := first.State()
	if err != nil {
		log.Fatal(err)
	}
	fork, err := model.NewConversation(feeds, state)
	if err != nil {
		log.Fatal(err)
	}
	defer fork.Close()
	say(first, 4)
	say(fork, 40)
	fmt.Println(first.State())
	// Output:
	// map[sum:6] <nil>
	// map[sum:10] <nil>
	// map[sum:46] <nil>
	// map[past:[1 2 3 4]] <nil>
}
