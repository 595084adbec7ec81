// Runs one function many times over, on stacks that grow, yield, shrink and change threads.
package main

import (
	"runtime"
	"sync"
	"time"
)

//go:noinline
func tick(sum uint64) uint64 {
	return sum*3 + 1
}

//go:noinline
func work(depth int) uint64 {
	var frame [40]uint64
	for i := range frame {
		frame[i] = tick(uint64(i))
	}
	if depth%100 == 99 {
		runtime.Gosched()
	}
	if depth == 0 {
		time.Sleep(time.Millisecond)
		func() {
			defer func() { recover() }()
			panic("caught within the call")
		}()
		return 0
	}
	return tick(work(depth-1) + frame[depth%40])
}

//go:noinline
func idle() (sum uint64) {
	for i := 0; i < 20000; i++ {
		sum = tick(sum)
	}
	return sum
}

func main() {
	var all sync.WaitGroup
	for i := 0; i < 3; i++ {
		all.Add(1)
		go func() {
			work(300)
			idle()
			runtime.GC()
			work(300)
			all.Done()
		}()
	}
	idle()
	all.Wait()
}
