"""Lessons: files of data that set a scene, say something of it, and are held to what they say."""
