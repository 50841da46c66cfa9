"""The same recipes in other frameworks, each as a short script that imports nothing of ours."""
