name: parts-desk
