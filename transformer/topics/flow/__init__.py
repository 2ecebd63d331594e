"""The whole model in one picture: each token is a lane that runs through every part."""
