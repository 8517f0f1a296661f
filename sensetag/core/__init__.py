"""What every part needs: errors, files, stored folders, caches, arrays and parallel work."""
