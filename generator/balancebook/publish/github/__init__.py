"""What the workflows ask of GitHub's REST API: `comments` on a pull request, and a deployment of `pages`."""
