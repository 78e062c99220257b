"""What is known of Ollama as a server: its images, builds, environment, log and store."""
