// Package hermes holds what seance knows of Hermes, its plugin's events aside: its screens, its
// keys and their timings, its command line, its profiles, and which terminal owns a conversation.
package hermes
