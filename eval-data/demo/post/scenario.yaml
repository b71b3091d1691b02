# `pdesk demo` plants a fault in a copy of these docs, and then finds, patches and gates it.
format: 1
name: post
title: Post API
docs: { folder: docs, openapi: openapi.yaml }
api:
  command: exec node api.js
  hosts: [https://api.post.example]
  baseUrlVariable: POST_URL
arms: [html]
prompt: Have `node list.js` print where my parcels go, the lightest first. The docs are at {url}.
outcomes:
  - title: Lists the lightest parcel first
    pages: [parcels.md]
    evidence: [{ run: node list.js, inOrder: [Lima, Oslo] }]
