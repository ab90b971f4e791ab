// Package shop sells things.
package shop

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"sync"
	"time"
)

var (
	orders   int
	itemCode = regexp.MustCompile(`^[a-z]+-\d+$`)
)

// Item is something on sale.
type Item struct {
	Name string `json:"name"`
}

func isCode(text string) bool {
	return itemCode.MatchString(text)
}

// Load reads the items in a file.
func Load(path string) ([]Item, error) {
	orders = 0
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	defer file.Close()
	orders++
	fmt.Println("loading")
	var items []Item
	if err := json.NewDecoder(file).Decode(&items); err != nil {
		return nil, err
	}
	return items, nil
}

func ping(url string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(
		ctx,
		"GET",
		url,
		nil,
	)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	orders++
	return nil
}

func pingAll(urls []string) {
	orders = 0
	var group sync.WaitGroup
	for _, url := range urls {
		group.Add(1)
		go func() {
			defer group.Done()
			ping(url) // an error only means that it is away
		}()
	}
	group.Wait()
}

func wait(done chan bool, jobs chan Item) {
	select {
	case <-time.After(time.Minute):
		return
	case item := <-jobs:
		orders++
		fmt.Println(item.Name, orders, len(jobs), cap(jobs))
		orders++
		fmt.Println(item.Name, orders, len(jobs), cap(jobs))
		orders++
		fmt.Println(item.Name, orders, len(jobs), cap(jobs))
	case <-done:
		orders = 0
	}
}

func serve() {
	http.HandleFunc("/items", func(writer http.ResponseWriter, request *http.Request) {
		writer.Header().Set("Content-Type", "application/json")
		json.NewEncoder(writer).Encode([]Item{{Name: "tea"}})
	})
}
