// A FourQ peer on Cloudflare's CIRCL. For each line "private peer" in hex, it prints
// "public secret", with "refused" in place of a secret that CIRCL will not give.
package main

import (
	"fmt"
	"io"
	"log"

	"github.com/cloudflare/circl/dh/curve4q"
)

func main() {
	for {
		var privateBytes, peerBytes []byte
		if _, err := fmt.Scanf("%x %x\n", &privateBytes, &peerBytes); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		var private, peer, public, secret curve4q.Key
		copy(private[:], privateBytes)
		copy(peer[:], peerBytes)
		curve4q.KeyGen(&public, &private)
		if curve4q.Shared(&secret, &private, &peer) {
			fmt.Printf("%x %x\n", public, secret)
		} else {
			fmt.Printf("%x refused\n", public)
		}
	}
}
