package main

import "fmt"

//go:noinline
func work(rounds int) (sum int) {
	for round := 0; round < rounds; round++ {
		sum = sum*31 + round
	}
	return
}

func main() {
	results := make(chan int)
	go func() { results <- work(200_000_000) }()
	fmt.Println(work(200_000_000) == <-results)
}
